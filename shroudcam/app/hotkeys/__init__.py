"""Keys that work while another app has the keyboard. No other key press is ever seen."""
