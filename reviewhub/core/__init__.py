"""Access rules, the job outbox, locks, the audit log, the HTTP client and the page frame."""
