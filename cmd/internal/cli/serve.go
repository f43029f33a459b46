package cli

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/actors/access"
	"github.com/troupe-array/troupe/cmd/internal/runs"
	"github.com/troupe-array/troupe/cmd/internal/server"
)

// serveFlags are the flags that only troupe serve has.
type serveFlags struct {
	config                                 server.Config
	models, listen, credentials, cert, key string
}

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve --models DIR --listen ADDR",
		Short: "Offer models over HTTP",
		Long: "Offer the models in a folder to 'troupe dispatch --server' and to ABLInfer's clients.\n" +
			"An address beyond loopback needs --credentials, --tls-cert and --tls-key.",
		Example: "  troupe serve --models models --listen 127.0.0.1:8080",
		Args:    arguments(),
	}
	f, flags := &serveFlags{}, cmd.Flags()
	flags.StringVar(&f.models, "models", "", "offer each specification in `DIR`")
	flags.StringVar(&f.listen, "listen", "", "listen on `ADDR`, such as 127.0.0.1:8080")
	flags.StringVar(&f.credentials, "credentials", "", "admit only the users in `FILE`, which has a line USER:PASSWORD for each")
	flags.BoolVar(&f.config.AnyUser, "any-user", false, "without --credentials, serve every user of this machine, and not only this one")
	flags.StringVar(&f.cert, "tls-cert", "", "speak HTTPS, with the certificate in the PEM `FILE`")
	flags.StringVar(&f.key, "tls-key", "", "the certificate's key, in a PEM `FILE`")
	flags.Var((*sizeFlag)(&f.config.MaxUpload), "max-upload",
		fmt.Sprintf("largest input, as sent and as decoded (default: %s)", humanize.IBytes(server.DefaultMaxUpload)))
	flags.Var((*countFlag)(&f.config.Jobs), "jobs", "runs at once (default: 1)")
	flags.Var((*countFlag)(&f.config.Queue), "queue", fmt.Sprintf("runs that may wait (default: %d)", server.DefaultQueue))
	flags.Var((*countFlag)(&f.config.MaxSessions), "max-sessions", fmt.Sprintf("sessions in any state (default: %d)", server.DefaultMaxSessions))
	flags.DurationVar(&f.config.Idle, "idle", server.DefaultIdle, "remove a session that has been idle for this `DURATION`")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	model, runtime := addModelFlags(cmd), addRuntimeFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if f.config.Run, err = model.chosen(); err != nil {
			return err
		}
		certificate, err := f.load()
		if err != nil {
			return err
		}
		return runtime.use(cmd, func(rt *actors.Runtime) error {
			f.config.Runtime, f.config.Logger = rt, runtime.config.Logger
			return f.serve(cmd, certificate)
		})
	}
	return cmd
}

// load checks the flags, and reads the files that they name.
func (f *serveFlags) load() (_ *tls.Certificate, err error) {
	switch {
	case f.models == "" || f.listen == "":
		return nil, usagef("--models and --listen are both needed")
	case f.config.AnyUser && f.credentials != "":
		return nil, usagef("--any-user and --credentials are two ways to say who is served; give one")
	case f.config.Idle <= 0:
		return nil, usagef("--idle is not positive; give a duration such as 30m")
	}
	if err := server.CheckAddress(f.listen, f.credentials != "" && f.cert != ""); err != nil {
		return nil, usageError{err}
	}
	if f.config.Models, err = server.LoadModels(f.models); err != nil {
		return nil, err
	}
	if f.credentials != "" {
		f.config.Passwords, err = server.LoadPasswords(f.credentials)
	}
	if err != nil || f.cert == "" {
		return nil, err
	}
	if err := access.CheckSecret(f.key); err != nil {
		return nil, err
	}
	certificate, err := tls.LoadX509KeyPair(f.cert, f.key)
	if err != nil {
		return nil, fmt.Errorf("cannot use --tls-cert and --tls-key: %w", err)
	}
	return &certificate, nil
}

func (f *serveFlags) serve(cmd *cobra.Command, certificate *tls.Certificate) error {
	defer runs.Hold()()
	listener, err := net.Listen("tcp", f.listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	s, err := server.New(f.config)
	if err != nil {
		return err
	}
	scheme := "http"
	if certificate != nil {
		scheme = "https"
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "troupe: serving %s on %s://%s\n", f.models, scheme, listener.Addr())
	return errors.Join(s.Serve(cmd.Context(), listener, certificate), s.Close())
}
