"""The smallest change to an armoury that meets a designer's wishes. The audit's fixes come from here too."""
