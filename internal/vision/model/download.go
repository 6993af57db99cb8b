package model

import (
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"strings"
	"time"

	"github.com/easel/easel/internal/fault"
)

const (
	largestFile = 2 << 30
	// patience is how long a server may send nothing.
	patience = 2 * time.Minute
)

var errStalled = fmt.Errorf("nothing came for %v", patience)

// statedHash returns the hash that the hub gives for a file: SHA-256 for a large one, and Git's SHA-1 for a small one.
func statedHash(ctx context.Context, address string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errStalled)
	defer cancel()
	// The hub says it as it redirects to storage, whose own tag is something else.
	var linked string
	client := &http.Client{CheckRedirect: func(next *http.Request, before []*http.Request) error {
		if linked = next.Response.Header.Get("X-Linked-Etag"); linked != "" || len(before) > 10 {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	response, err := request(ctx, client, http.MethodHead, address)
	if err != nil {
		return "", err
	}
	response.Body.Close()
	sum := strings.Trim(strings.TrimPrefix(cmp.Or(linked, response.Header.Get("X-Linked-Etag"), response.Header.Get("Etag")), "W/"), `"`)
	if raw, err := hex.DecodeString(sum); err != nil || len(raw) != sha256.Size && len(raw) != sha1.Size {
		return "", failed(ctx, address, errors.New("the hub states no hash to check it by"))
	}
	return strings.ToLower(sum), nil
}

func request(ctx context.Context, client *http.Client, method, address string) (*http.Response, error) {
	r, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return nil, failed(ctx, address, err)
	}
	// A compressed answer may have another tag, and has no length.
	r.Header.Set("Accept-Encoding", "identity")
	response, err := client.Do(r)
	if err != nil {
		return nil, failed(ctx, address, errors.Unwrap(err))
	}
	if response.StatusCode >= 400 {
		response.Body.Close()
		return nil, failed(ctx, address, fmt.Errorf("the server answers %s", response.Status))
	}
	return response, nil
}

func failed(ctx context.Context, address string, err error) error {
	if cause := context.Cause(ctx); errors.Is(cause, errStalled) {
		err = cause
	} else if cause != nil {
		return fault.From(cause)
	}
	return fault.New(fault.IO, "%s cannot be pulled: %w", address, err).
		WithHint("Nothing was changed. Check the connection and the free disk space, and pull again. HF_ENDPOINT names another hub.")
}

func (from Source) download(ctx context.Context, address, file, sum string) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(patience, func() { cancel(errStalled) })
	defer stall.Stop()
	response, err := request(ctx, http.DefaultClient, http.MethodGet, address)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var done int64
	err = save(file, io.TeeReader(io.LimitReader(response.Body, largestFile), counter(func(n int) {
		stall.Reset(patience)
		if done += int64(n); from.Progress != nil {
			from.Progress(path.Base(address), done, response.ContentLength)
		}
	})))
	if err == nil {
		err = verify(file, done, sum)
	}
	if err != nil {
		return failed(ctx, address, err)
	}
	return nil
}

type counter func(n int)

func (count counter) Write(data []byte) (int, error) {
	count(len(data))
	return len(data), nil
}

func verify(path string, size int64, want string) error {
	hash := sha256.New()
	if len(want) == 2*sha1.Size {
		hash = sha1.New()
		fmt.Fprintf(hash, "blob %d\x00", size)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := io.Copy(hash, file); err != nil {
		return err
	}
	if got := hex.EncodeToString(hash.Sum(nil)); got != want {
		return fmt.Errorf("its checksum is %s, and should be %s", got, want)
	}
	return nil
}
