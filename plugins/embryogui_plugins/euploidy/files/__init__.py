"""Reading predictors from spreadsheets."""
