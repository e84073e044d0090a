"""What the log adds up to: the study, its sessions, their turns and the attempts at each."""
