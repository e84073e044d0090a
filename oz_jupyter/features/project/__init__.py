"""A folder of files that the participant, the operator and the agents share."""
