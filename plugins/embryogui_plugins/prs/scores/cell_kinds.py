"""What a column of a scoring file holds, as numbers that the compiled loops can take."""

WORD, NUMBER, WHOLE, CHROMOSOME, FLAG, NAME = range(1, 7)
