"""What the models share: the classes, the test rows, and the columns that divide or weigh them."""
