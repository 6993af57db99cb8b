// Package web is all that Easel serves over HTTP: MCP, and the live page. It listens on loopback only, and answers
// nothing without a token.
package web

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/statefile"
)

// Listen takes a port, or a loopback address with one.
func Listen(address string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(strings.TrimSpace(address))
	if err != nil {
		host, port = "", strings.TrimSpace(address)
	}
	if host == "" || strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil || !isLoopback(host) {
		return nil, fault.New(fault.InvalidSettings, "%q is not a port on this machine's loopback", address).
			WithHint("Give one like 127.0.0.1:8750. To reach it from another machine, use an SSH tunnel.")
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, fault.New(fault.Busy, "%w", err).WithHint("Choose another port, or 0 for any that is free.")
	}
	return listener, nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// Serve answers until ctx ends.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: fromThisMachine(handler), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return fault.New(fault.IO, "serving HTTP: %w", err)
	}
	return nil
}

// fromThisMachine refuses a web page that has pointed its own name at loopback, and one that calls from another origin.
func fromThisMachine(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host, _, err := net.SplitHostPort(r.Host)
		if err != nil {
			host = r.Host
		}
		if origin := r.Header.Get("Origin"); !isLoopback(host) || origin != "" && origin != "http://"+r.Host {
			http.Error(w, "Easel answers only programs on this machine, and its own page.", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func same(given, token string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(token)) == 1
}

// WithBearer lets through the requests whose Authorization header has the token. file is where a user finds it.
func WithBearer(token, file string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") || !same(strings.TrimSpace(given), token) {
			w.Header().Set("WWW-Authenticate", `Bearer realm="easel"`)
			http.Error(w, "Send Authorization: Bearer, and the token that is in the file "+filepath.Base(file)+" in Easel's state folder.", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// Token returns the secret in a file that only the user can read. It makes one at first, and keeps it so that
// clients need to be set up only once.
func Token(file string) (string, error) {
	const shortest = 16
	text, err := readOrMake(file)
	// An editor may have added a byte-order mark.
	token := strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff"))
	if err == nil && len(token) < shortest {
		return "", fault.New(fault.InvalidSettings, "the token in %s has fewer than %d characters", file, shortest).WithHint("Delete the file, and Easel makes a new one.")
	} else if err != nil {
		return "", fault.New(fault.IO, "the HTTP token: %w", err)
	}
	return token, nil
}

// readOrMake gives the same secret to servers that start together, and leaves no part of one if the disk is full.
func readOrMake(file string) ([]byte, error) {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(file + ".lock")
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer lock.Close()
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		text = []byte(rand.Text() + "\n")
		err = statefile.ReplaceDurably(file, text)
	}
	return text, err
}
