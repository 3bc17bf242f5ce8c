"""`engines check`: tries an adapter on generated PDFs whose answers are known."""
