// A control named X sets data-X on its section, and hides whatever there has another data-X.
function apply(section) {
  const chosen = [...section.querySelectorAll("input:checked, select")];
  for (const { name, value } of chosen) section.dataset[name] = value;
  for (const panel of section.querySelectorAll(".panel")) {
    panel.hidden = chosen.some(({ name, value }) => (panel.dataset[name] ?? value) !== value);
  }
}
for (const section of document.querySelectorAll("section")) {
  section.addEventListener("change", () => apply(section));
  // Going back to the page restores the controls without a change event.
  addEventListener("pageshow", () => apply(section));
}

// Paper cannot be unfolded.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  for (const details of folded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of folded) details.open = false;
});
