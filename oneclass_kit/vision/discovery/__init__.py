"""The ways of finding windows that may hold the object, and the choice among them."""
