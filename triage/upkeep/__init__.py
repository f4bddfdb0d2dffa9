"""What an operator does to the stored data: back up, restore, move, and remove or rename an account."""
