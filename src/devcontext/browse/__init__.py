"""The memory arranged for looking at: by filter, file, date and link."""
