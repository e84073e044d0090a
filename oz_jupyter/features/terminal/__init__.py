"""The operator's hold on an agent's keyboard."""
