package access

import (
	"errors"
	"fmt"
	"os"
	"os/user"
	"strconv"
)

// otherUserError is [ErrOtherUser] where the system says which.
type otherUserError struct{ uid string }

func (e otherUserError) Error() string { return fmt.Sprintf("%v (uid %s)", ErrOtherUser, e.uid) }
func (otherUserError) Unwrap() error   { return ErrOtherUser }

// OwnUser names this process's user.
func OwnUser() string {
	if u, err := user.Current(); err == nil {
		return u.Username
	}
	return "uid " + strconv.Itoa(os.Geteuid())
}

// RefusedUser names the user that an error of [CheckPeer] is about. Only Linux tells other users apart.
func RefusedUser(err error) string {
	other, ok := errors.AsType[otherUserError](err)
	if !ok {
		return "another user"
	}
	if u, err := user.LookupId(other.uid); err == nil {
		return u.Username
	}
	return "uid " + other.uid
}
