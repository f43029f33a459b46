package cluster

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/troupe-array/troupe/actors/access"
	"github.com/troupe-array/troupe/actors/internal/troupe"
)

// statusLimit is how long the actors may take to answer before the worker counts as unwell.
const statusLimit = 3 * time.Second

// serveMetrics asks for a certificate beyond loopback, as every listener does.
func (w *Worker) serveMetrics(address string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("cannot serve metrics: %w; choose another address", err)
	}
	if host, _, _ := splitAddress(address); !access.IsLoopback(host) {
		listener = tls.NewListener(listener, w.transport.tls)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /healthz", w.withStatus(writeHealth))
	mux.Handle("GET /metrics", w.withStatus(w.writeMetrics))
	w.metrics = &http.Server{Handler: mux, ReadHeaderTimeout: statusLimit, ErrorLog: log.New(w.transport.log, "", 0)}
	go w.metrics.Serve(listener) //nolint:errcheck // it fails only when it is closed
	w.transport.log.Info().Stringer("address", listener.Addr()).Msg("serving metrics")
	return nil
}

func (w *Worker) withStatus(write func(http.ResponseWriter, troupe.Status)) http.HandlerFunc {
	return func(out http.ResponseWriter, _ *http.Request) {
		status := make(chan troupe.Status, 1)
		w.world.Call(machineName, func() { status <- w.actors.Status() })
		select {
		case s := <-status:
			write(out, s)
		case <-time.After(statusLimit):
			http.Error(out, "the actors do not answer", http.StatusServiceUnavailable)
		}
	}
}

func writeHealth(out http.ResponseWriter, s troupe.Status) {
	if s.Draining {
		http.Error(out, "draining", http.StatusServiceUnavailable)
	} else {
		_, _ = io.WriteString(out, "ok\n")
	}
}

func (w *Worker) writeMetrics(out http.ResponseWriter, s troupe.Status) {
	out.Header().Set("Content-Type", "text/plain; version=0.0.4")
	for _, m := range []struct {
		name, kind, help string
		value            int64
	}{
		{"drivers", "gauge", "Drivers that it serves.", int64(s.Drivers)},
		{"jobs", "gauge", "Jobs under way.", int64(s.Jobs)},
		{"budget_bytes", "gauge", "The most memory that tiles may take.", w.world.Traits().Memory},
		{"held_bytes", "gauge", "Memory that tiles take.", s.Held},
		{"peak_bytes", "gauge", "The most memory that tiles have taken.", s.Usage.PeakBytes},
		{"tiles_computed_total", "counter", "Tasks run.", s.Usage.TilesComputed},
		{"tiles_restored_total", "counter", "Tasks that the checkpoint has replaced.", s.Usage.TilesRestored},
		{"read_bytes_total", "counter", "Elements read from files under the data root.", s.Usage.BytesRead},
		{"spilled_bytes_total", "counter", "Tiles written to disk to make room.", s.Usage.BytesSpilled},
		{"sent_bytes_total", "counter", "Tiles sent to other workers and to drivers.", s.Usage.BytesSent},
	} {
		fmt.Fprintf(out, "# HELP troupe_worker_%[1]s %[2]s\n# TYPE troupe_worker_%[1]s %[3]s\ntroupe_worker_%[1]s %[4]d\n",
			m.name, m.help, m.kind, m.value)
	}
}
