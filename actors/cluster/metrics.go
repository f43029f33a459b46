package cluster

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strconv"
	"strings"

	"github.com/troupe-array/troupe/actors/access"
	"github.com/troupe-array/troupe/messages"
)

// serveMetrics uses TLS beyond loopback, as every listener does.
func (w *Worker) serveMetrics(address string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("cannot serve metrics: %w; choose another address", err)
	}
	if host, _, _ := splitAddress(address); !access.IsLoopback(host) {
		listener = w.transport.admitProbes(listener)
	}
	w.metrics = &http.Server{Handler: w.metricsHandler(), ReadTimeout: answerLimit, ErrorLog: log.New(w.transport.log, "", 0)}
	go w.metrics.Serve(listener) //nolint:errcheck // it fails only when it is closed
	w.transport.log.Info().Stringer("address", listener.Addr()).Msg("serving metrics")
	return nil
}

// admitProbes is TLS that also lets in a client without a certificate.
func (s *security) admitProbes(listener net.Listener) net.Listener {
	return tls.NewListener(listener, &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
		config := s.tls.Load().Clone()
		config.ClientAuth = tls.VerifyClientCertIfGiven
		return config, nil
	}})
}

func (w *Worker) metricsHandler() http.Handler {
	isStranger := func(r *http.Request) bool {
		return r.TLS != nil && (len(r.TLS.PeerCertificates) == 0 || w.transport.verify(*r.TLS) != nil)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(out http.ResponseWriter, r *http.Request) {
		switch s, err := w.status(); {
		case err != nil:
			http.Error(out, err.Error(), http.StatusServiceUnavailable)
		case s.Draining:
			http.Error(out, "draining", http.StatusServiceUnavailable)
		case s.Trouble != "" && isStranger(r):
			http.Error(out, "unwell", http.StatusServiceUnavailable)
		case s.Trouble != "":
			http.Error(out, "unwell: "+s.Trouble, http.StatusServiceUnavailable)
		default:
			_, _ = io.WriteString(out, "ok\n")
		}
	})
	mux.HandleFunc("GET /metrics", func(out http.ResponseWriter, r *http.Request) {
		if isStranger(r) {
			http.Error(out, "the metrics need a certificate of the cluster", http.StatusForbidden)
		} else if s, err := w.status(); err != nil {
			http.Error(out, err.Error(), http.StatusServiceUnavailable)
		} else {
			out.Header().Set("Content-Type", "text/plain; version=0.0.4")
			writeWorkerMetrics(out, s)
			writeJobMetrics(out, s.Drivers)
		}
	})
	return mux
}

// A metric is a counter if its name ends in _total, and else a gauge.
type metric struct{ name, help string }

func (m metric) describe(out io.Writer) {
	kind := "gauge"
	if strings.HasSuffix(m.name, "_total") {
		kind = "counter"
	}
	fmt.Fprintf(out, "# HELP troupe_%[1]s %[2]s\n# TYPE troupe_%[1]s %[3]s\n", m.name, m.help, kind)
}

func (m metric) sample(out io.Writer, labels string, value float64) {
	fmt.Fprintf(out, "troupe_%s%s %s\n", m.name, labels, strconv.FormatFloat(value, 'f', -1, 64))
}

func writeWorkerMetrics(out io.Writer, s *messages.WorkerStatus) {
	write := func(name, help string, value float64) {
		m := metric{"worker_" + name, help}
		m.describe(out)
		m.sample(out, "", value)
	}
	var jobs, healthy float64
	for _, d := range s.Drivers {
		jobs += float64(d.Jobs)
	}
	if !s.Draining && s.Trouble == "" {
		healthy = 1
	}
	write("healthy", "1 if /healthz answers 200.", healthy)
	write("drivers", "Drivers that it serves.", float64(len(s.Drivers)))
	write("jobs", "Jobs under way.", jobs)
	write("failed_jobs_total", "Jobs that have met an error here.", float64(s.FailedJobs))
	write("threads", "Compute threads.", float64(s.Capabilities.Threads))
	write("running_tasks", "Tasks that have a thread.", float64(s.Running))
	write("queued_tasks", "Tasks that wait for one.", float64(s.Usage.QueuedTasks))
	write("busy_seconds_total", "Time that tasks have had threads for.", seconds(s.Usage.BusyNanoseconds))
	write("budget_bytes", "The most memory that tiles may take.", float64(s.Capabilities.Memory))
	write("held_bytes", "Memory that tiles take.", float64(s.Usage.HeldBytes))
	write("peak_bytes", "The most memory that tiles have taken.", float64(s.Usage.PeakBytes))
	write("checkpoint_bytes", "Disk that the checkpoint takes.", float64(s.Checkpoint.GetBytes()))
	write("checkpoint_limit_bytes", "The most that it may.", float64(s.Checkpoint.GetLimit()))
	write("spill_bytes", "Disk that spilled tiles take.", float64(s.Spill.GetBytes()))
	write("spill_limit_bytes", "The most that they may.", float64(s.Spill.GetLimit()))
	write("tiles_computed_total", "Tasks run.", float64(s.Usage.TilesComputed))
	write("tiles_restored_total", "Tasks that the checkpoint has replaced.", float64(s.Usage.TilesRestored))
	write("read_bytes_total", "Elements read from files under the data root.", float64(s.Usage.BytesRead))
	write("spilled_bytes_total", "Tiles written to disk to make room.", float64(s.Usage.BytesSpilled))
	write("sent_bytes_total", "Tiles sent to other workers and to drivers.", float64(s.Usage.BytesSent))
}

var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func writeJobMetrics(out io.Writer, drivers []*messages.DriverStatus) {
	write := func(name, help string, value func(*messages.Usage) float64) {
		m := metric{"job_" + name, help}
		m.describe(out)
		for _, d := range drivers {
			// Prometheus keeps the label "job" for itself.
			labels := fmt.Sprintf(`{id="%s",owner="%s",script="%s"}`, d.Id, labelEscapes.Replace(d.Owner), labelEscapes.Replace(d.Script))
			m.sample(out, labels, value(d.Usage))
		}
	}
	write("busy_seconds_total", "Time that a driver's tasks have had threads for.", func(u *messages.Usage) float64 { return seconds(u.BusyNanoseconds) })
	write("tiles_computed_total", "Its tasks that have run.", func(u *messages.Usage) float64 { return float64(u.TilesComputed) })
	write("queued_tasks", "Its tasks that wait for a thread.", func(u *messages.Usage) float64 { return float64(u.QueuedTasks) })
	write("held_bytes", "Memory that its tiles take.", func(u *messages.Usage) float64 { return float64(u.HeldBytes) })
}
