"""Labels that coders give to turns afterwards."""
