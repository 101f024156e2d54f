"""What all skeleton formats share: from rows of numbers to one person, in metres and seconds."""
