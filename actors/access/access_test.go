package access

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/troupe-array/troupe/actors/access/accesstest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// connect returns both ends of a connection, whose client is opened through as.
func connect(t *testing.T, address string, as func(func())) (client, server net.Conn) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		t.Skip(err)
	}
	defer listener.Close()
	as(func() { client = must(net.Dial("tcp", listener.Addr().String())) })
	server = must(listener.Accept())
	t.Cleanup(func() { _, _ = client.Close(), server.Close() })
	return client, server
}

func asSelf(open func()) { open() }

func TestOnlyTheSameUserIsAdmitted(t *testing.T) {
	for _, address := range []string{"127.0.0.1:0", "[::1]:0"} {
		t.Run(address, func(t *testing.T) {
			client, server := connect(t, address, asSelf)
			if err := errors.Join(CheckPeer(t.Context(), client), CheckPeer(t.Context(), server)); err != nil {
				t.Error(err)
			}
			_, server = connect(t, address, accesstest.AsStranger(t))
			if err := CheckPeer(t.Context(), server); !errors.Is(err, ErrOtherUser) {
				t.Errorf("another user gets %v", err)
			}
		})
	}
}

func TestAPeerThatHasHungUpIsNobody(t *testing.T) {
	client, server := connect(t, "127.0.0.1:0", asSelf)
	client.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if err := CheckPeer(ctx, server); !errors.Is(err, errNoOwner) {
		t.Errorf("got %v", err)
	}
}

func TestASecretThatOthersCanReadIsRefused(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no modes")
	}
	dir := must(os.MkdirTemp("/tmp", "secrets"))
	defer os.RemoveAll(dir)
	key := filepath.Join(dir, "key.pem")
	for _, tc := range []struct {
		dir, file os.FileMode
		refused   bool
	}{{0o755, 0o600, false}, {0o700, 0o644, false}, {0o755, 0o644, true}, {0o711, 0o604, true}, {0o755, 0o640, os.Geteuid() != 0}} {
		if err := errors.Join(os.WriteFile(key, nil, 0o600), os.Chmod(key, tc.file), os.Chmod(dir, tc.dir)); err != nil {
			t.Fatal(err)
		}
		if err := CheckSecret(key); (err != nil) != tc.refused {
			t.Errorf("a file of mode %v in a folder of mode %v gets %v", tc.file, tc.dir, err)
		}
	}
}
