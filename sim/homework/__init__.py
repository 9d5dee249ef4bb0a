"""Students' own code: running it, recording what it learns, judging that, marking a class, and watching it."""
