"""The wiring between features: URLs, jobs, the schedule, set-up and health."""
