"""Compiled loops and other means to speed. No lesson needs them read."""
