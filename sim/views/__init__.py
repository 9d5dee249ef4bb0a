"""What is on screen, as frozen data. A view holds every decision about what is true, and none about pixels."""
