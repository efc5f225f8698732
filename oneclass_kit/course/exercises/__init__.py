"""The cases on which coded answers are tried: one module for each lesson."""
