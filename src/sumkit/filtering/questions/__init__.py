"""What in a document answers a question: its words, their relatives, its headings and a second hop."""
