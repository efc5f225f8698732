"""What only maintainers run. Each module is a command: ``python -m tools.NAME``."""
