"""The methods that give a score its weights."""
