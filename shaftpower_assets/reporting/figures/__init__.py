"""The report's figures. To add one, write a function that draws it and hand it to `Gallery`."""
