"""Gmail, through its REST API."""
