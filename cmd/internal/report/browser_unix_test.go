//go:build unix

package report

import (
	"bufio"
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans"
)

func TestInABrowser(t *testing.T) {
	if testing.Short() {
		t.Skip("a browser is slow to start")
	}
	const name = `</title></style></svg><img src=x><script>document.title="ran"</script>"'&amp;{{.}}`
	r, stats := recorded(t, name)
	wide := chain(100, name+strings.Repeat("W", 300), name+".go:1")
	r.Observe(&plans.Plan{Program: wide})
	r.OnTask(actors.Task{Job: 9, Program: wide, End: time.Millisecond})
	stats.Collectives[name] = 1
	html, err := r.Page(Run{Command: name, Script: name, Sources: map[string]string{name: "\n" + name}, Failure: name, Stats: stats})
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, html, 0o666); err != nil {
		t.Fatal(err)
	}
	b := openBrowser(t, path)
	quoted, _ := json.Marshal(name) // a string always has a form in JSON
	b.expect("the test's helpers load", `name = `+string(quoted)+`;
		all = selector => [...document.querySelectorAll(selector)];
		brightness = colour => colour.match(/\d+/g).slice(0, 3).reduce((sum, c) => sum + c / 765, 0);
		style = () => getComputedStyle(document.body); true`)

	b.expect("names stay text", `document.title == name && all("h1, #failure").every(e => e.textContent == name)`)
	b.expect("source stays text", `all("#lines code").some(e => e.textContent == name)`)
	b.expect("nothing runs or loads", `all("script, img, link, [src], [href]").length == 0`)
	b.expect("every chart is drawn", `["#timeline", "#memory", "#traffic"].every(id =>
		all(id + " .plot path").some(p => p.getBBox().height > 0))`)
	b.expect("a node's text fits its box", `all(".graph text").length > 0 && all(".graph text").every(e =>
		e.getBBox().x + e.getBBox().width <= e.parentNode.querySelector(".box").getBBox().width)`)
	for _, width := range []int{1280, 420} {
		b.call("Emulation.setDeviceMetricsOverride", object{"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false})
		b.expect("the page fits the window", `document.documentElement.scrollWidth <= innerWidth`)
	}
	for scheme, contrast := range map[string]string{"light": "> 0.7", "dark": "< -0.7"} {
		b.call("Emulation.setEmulatedMedia", object{"features": []object{{"name": "prefers-color-scheme", "value": scheme}}})
		b.expect("the "+scheme+" scheme is readable", `brightness(style().backgroundColor) - brightness(style().color) `+contrast)
	}
}

type object = map[string]any

// A browser is Chromium with one page, driven over its DevTools pipe.
type browser struct {
	t        *testing.T
	commands *os.File
	answers  *bufio.Reader
	session  string
	lastID   int
}

// A reply has the fields of every result that the test reads.
type reply struct {
	TargetID, SessionID string
	Result              json.RawMessage
}

func findBrowser(t *testing.T) string {
	for _, name := range []string{"chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") != "" {
		t.Fatal("Chromium is not installed")
	}
	t.Skip("Chromium is not installed")
	return ""
}

func pipe(t *testing.T) (r, w *os.File) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		r.Close()
		w.Close()
	})
	return r, w
}

func openBrowser(t *testing.T, path string) *browser {
	cmd := exec.Command(findBrowser(t), "--headless", "--remote-debugging-pipe", "--disable-gpu",
		"--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir="+t.TempDir())
	if os.Getuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox") // root cannot have one
	}
	theirIn, commands := pipe(t)
	answers, theirOut := pipe(t)
	cmd.ExtraFiles = []*os.File{theirIn, theirOut}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	theirOut.Close()
	watchdog := time.AfterFunc(2*time.Minute, func() { _ = cmd.Process.Kill() })
	t.Cleanup(func() {
		commands.Close() // which ends the browser
		_ = cmd.Wait()
		watchdog.Stop()
	})
	b := &browser{t: t, commands: commands, answers: bufio.NewReader(answers)}
	target := b.call("Target.createTarget", object{"url": (&url.URL{Scheme: "file", Path: path}).String()})
	b.session = b.call("Target.attachToTarget", object{"targetId": target.TargetID, "flatten": true}).SessionID
	for !b.holds(`location.protocol == "file:" && document.readyState == "complete"`) {
		time.Sleep(20 * time.Millisecond)
	}
	return b
}

func (b *browser) call(method string, params object) reply {
	b.t.Helper()
	b.lastID++
	request := object{"id": b.lastID, "method": method, "params": params}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	data, err := json.Marshal(request)
	if err == nil {
		_, err = b.commands.Write(append(data, 0))
	}
	for err == nil {
		var answer struct {
			ID     int
			Result reply
		}
		if data, err = b.answers.ReadBytes(0); err == nil {
			err = json.Unmarshal(data[:len(data)-1], &answer)
		}
		if answer.ID == b.lastID {
			return answer.Result
		}
	}
	b.t.Fatalf("%s: %v", method, err)
	return reply{}
}

func (b *browser) holds(script string) bool {
	return strings.Contains(string(b.call("Runtime.evaluate", object{"expression": script}).Result), `"value":true`)
}

func (b *browser) expect(claim, script string) {
	b.t.Helper()
	if !b.holds(script) {
		b.t.Errorf("it is not so that %s: %s", claim, script)
	}
}
