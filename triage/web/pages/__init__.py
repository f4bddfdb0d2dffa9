"""The pages of the web inbox. Routes under /parts give the pieces that scripts put into a page."""
