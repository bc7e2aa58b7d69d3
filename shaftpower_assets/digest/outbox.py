"""Each ship's news. It is stored before it is sent, and kept until the server has taken it."""

import smtplib
import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from email.message import EmailMessage
from email.utils import format_datetime, make_msgid
from functools import partial
from typing import Any

from pydantic import BaseModel

from shaftpower_assets.messages import Message, say
from shaftpower_assets.reporting.parts.daily import overdue_now
from shaftpower_assets.reporting.summary import VesselSummary
from shaftpower_assets.settings.deployment import Deployment
from shaftpower_assets.storage.blobs import Blobs, Unreadable

FILE = "digest.json"

_IMPLICIT_TLS_PORT = 465
_TIMEOUT_S = 20


class Seen(BaseModel):
    """What the digest knows of one ship."""

    since: str  # an ISO date. A report before it is old news, however lately it came
    keys: set[str]
    advice: dict[str, str]  # by topic


def _news_of(
    summary: VesselSummary, seen: Seen | None, now: datetime
) -> tuple[list[Message], Seen]:
    """The news, and what is known after it. A ship that is seen for the first time has none."""
    days = [*summary.rows.get("recent_days", ()), *overdue_now(summary, now)]
    keys = {key for day in days for key in _keys(day)}
    since = min((day["time"][:10] for day in days), default="")
    why = {"hull": summary.hull_reason, "engine": summary.engine_reason}
    advice = {"hull": summary.hull_advice, "engine": summary.engine_advice}
    advice = {topic: said for topic, said in advice.items() if said}
    seen = seen or Seen(since=since, keys=keys, advice=advice)
    news = [
        say("digest.exception", time=day["time"], verdict=day["verdict"], reason=day["reason"])
        for day in days
        if day["verdict"] != "ok" and day["time"] >= seen.since and seen.keys.isdisjoint(_keys(day))
    ]
    for topic, said in advice.items():
        if (old := seen.advice.get(topic, said)) != said:
            news.append(say("digest.advice", topic=topic, now=said, before=old, reason=why[topic]))
    since = max(since, seen.since)
    keys = {key for key in seen.keys | keys if key >= since}
    return news, Seen(since=since, keys=keys, advice=seen.advice | advice)


def _keys(day: dict[str, Any]) -> tuple[str, str]:
    """It is no news that a report was judged again, nor that a log's day is still off."""
    report = f"{day['time']} {day['fuel_t']} {day['stated_speed_kn']}"
    return report, f"{day['time'][:10]} {day['verdict']} {day['field']}"


@dataclass(frozen=True)
class Subscription:
    addresses: tuple[str, ...]
    summary: VesselSummary | None  # None while the ship has no report


class _Outbox(BaseModel):
    seen: dict[str, Seen] = {}  # by ship
    unsent: dict[str, dict[str, list[str]]] = {}  # by address and ship


def deliver(
    ships: Mapping[str, Subscription], store: Blobs, deployment: Deployment, now: datetime
) -> list[Message]:
    """Send each address the news of its own ships. Returns what could not be sent, and why."""
    try:
        outbox = _Outbox.model_validate_json(store.get(FILE))
    except (Unreadable, ValueError):
        outbox = _Outbox()
    before = outbox.model_copy(deep=True)
    for name, ship in ships.items():
        if ship.summary:
            news, outbox.seen[name] = _news_of(ship.summary, outbox.seen.get(name), now)
            for address in ship.addresses if news else ():
                outbox.unsent.setdefault(address, {}).setdefault(name, []).extend(map(str, news))
    # Somebody who was taken off a ship's list while the server was down gets none of its news.
    for address, waiting in list(outbox.unsent.items()):
        for name in [n for n in waiting if n not in ships or address not in ships[n].addresses]:
            del waiting[name]
        if not waiting:
            del outbox.unsent[address]
    if outbox != before:
        store.put(FILE, outbox.model_dump_json().encode())
    return _send(outbox, store, deployment, now) if outbox.unsent else []


def _send(outbox: _Outbox, store: Blobs, deployment: Deployment, now: datetime) -> list[Message]:
    problems = []
    try:
        with _connect(deployment) as connection:
            for address, news in list(outbox.unsent.items()):
                try:
                    connection.send_message(_mail(deployment.smtp_sender, address, news, now))
                except (smtplib.SMTPRecipientsRefused, smtplib.SMTPDataError) as error:
                    problems.append(say("digest.refused", address=address, error=str(error)))
                else:
                    del outbox.unsent[address]
                    store.put(FILE, outbox.model_dump_json().encode())
    except (OSError, UnicodeError) as error:
        problems.append(say("digest.unreachable", host=deployment.smtp_host, error=str(error)))
    return problems


def _mail(sender: str, address: str, news: dict[str, list[str]], now: datetime) -> EmailMessage:
    """Plain text. Nothing from a ship's files goes into a header."""
    mail = EmailMessage()
    mail["From"] = sender
    mail["To"] = address
    items = sum(map(len, news.values()))
    mail["Subject"] = str(say("digest.subject", items=items, ships=len(news)))
    mail["Date"] = format_datetime(now)
    mail["Message-ID"] = make_msgid(domain=sender.partition("@")[2])
    mail["Auto-Submitted"] = "auto-generated"
    blocks = ("\n- ".join([ship, *lines]) for ship, lines in sorted(news.items()))
    mail.set_content("\n\n".join(blocks), cte="quoted-printable")
    return mail


@contextmanager
def _connect(deployment: Deployment) -> Iterator[smtplib.SMTP]:
    """Encrypted whenever the server offers it, and always if there is a password to send."""
    address = (deployment.smtp_host or "", deployment.smtp_port)
    tls = ssl.create_default_context()
    is_implicit = deployment.smtp_port == _IMPLICIT_TLS_PORT
    client = partial(smtplib.SMTP_SSL, context=tls) if is_implicit else smtplib.SMTP
    with client(*address, timeout=_TIMEOUT_S) as connection:
        connection.ehlo_or_helo_if_needed()
        if not is_implicit and (deployment.smtp_user or connection.has_extn("starttls")):
            connection.starttls(context=tls)
        if deployment.smtp_user:
            connection.login(deployment.smtp_user, deployment.smtp_password.get_secret_value())
        yield connection
