"""Dagster's assets, jobs, sensors and schedule, and the planner behind them."""
