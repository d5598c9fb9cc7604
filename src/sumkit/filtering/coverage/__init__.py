"""The coverage filter: predict which terms reach the summary, then cover the most of them per token."""
