"""Generates every language's binding from the API description in ``bindings/api``."""
