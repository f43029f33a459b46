package backend

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/client"

	"github.com/troupe-array/troupe/actors"
	"github.com/troupe-array/troupe/plans/dispatch"
)

// copyIn makes the container. The image's user may be anyone, so everyone in it may use the files.
func (d *dockerRun) copyIn(ctx context.Context, run *actors.Run, _ func() error) error {
	if err := d.create(ctx, run); err != nil {
		return err
	}
	folder := path.Clean(run.Spec.DataPath)
	_, err := d.engine.ContainerStatPath(ctx, d.name, client.ContainerStatPathOptions{Path: folder})
	if errdefs.IsNotFound(err) {
		err = d.put(ctx, "/", &tar.Header{Typeflag: tar.TypeDir, Name: folder[1:] + "/", Mode: 0o777}, strings.NewReader(""))
	}
	if err != nil {
		return fmt.Errorf("the container's folder %s: %w", folder, err)
	}
	return eachInput(run, func(f dispatch.File, contents io.Reader, size int64) error {
		folder, name := path.Split(run.FileMap[f.Name])
		return d.put(ctx, folder, &tar.Header{Name: name, Size: size, Mode: 0o666}, contents)
	})
}

// put streams an archive of one entry into a folder of the container.
func (d *dockerRun) put(ctx context.Context, folder string, header *tar.Header, contents io.Reader) error {
	const block = 512
	var start bytes.Buffer
	header.ModTime = time.Now()
	if err := tar.NewWriter(&start).WriteHeader(header); err != nil {
		return err
	}
	// The entry fills its last block, and two empty ones end the archive.
	end := bytes.NewReader(make([]byte, -header.Size&(block-1)+2*block))
	_, err := d.engine.CopyToContainer(ctx, d.name, client.CopyToContainerOptions{
		DestinationPath: folder, Content: io.MultiReader(&start, contents, end),
	})
	return err
}

func (d *dockerRun) copyOut(ctx context.Context, run *actors.Run, _ func() error) error {
	for _, f := range run.Plan.Outputs {
		if err := d.fetch(ctx, run, f, run.FileMap[f.Name], true); err != nil {
			return err
		}
	}
	return nil
}

// fetch takes only the bytes of one regular file, and never a name, from the container.
func (d *dockerRun) fetch(ctx context.Context, run *actors.Run, f dispatch.File, from string, followLink bool) error {
	copied, err := d.engine.CopyFromContainer(ctx, d.name, client.CopyFromContainerOptions{SourcePath: from})
	if errdefs.IsNotFound(err) {
		return fmt.Errorf("the model has not written its output %s", from)
	} else if err != nil {
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	defer copied.Content.Close()
	archive := tar.NewReader(copied.Content)
	header, err := archive.Next()
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", f.Name, err)
	case header.Typeflag == tar.TypeSymlink && followLink:
		_ = copied.Content.Close() // the engine locks the container until then
		return d.fetch(ctx, run, f, copied.Stat.LinkTarget, false)
	case header.Typeflag != tar.TypeReg:
		return fmt.Errorf("the model's output %s is not a regular file", from)
	}
	return receive(run, f, archive, header.Size)
}
