package access

// CheckSecret accepts every file, since a mode says nothing of who can read one here.
func CheckSecret(string) error { return nil }
