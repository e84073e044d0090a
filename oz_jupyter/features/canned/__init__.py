"""What the operator is given beforehand: canned replies, and guidelines."""
