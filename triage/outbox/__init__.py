"""The only code that carries out an action."""
