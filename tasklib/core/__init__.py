"""Values and small helpers, which know nothing of hosts, runtimes or tasks."""
