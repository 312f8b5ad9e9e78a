"""Each embryo's verdict, what people decide about it, and the overview that shows it."""
