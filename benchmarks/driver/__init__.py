"""Builds the contestants, runs them in turn, and reports."""
