package remote

import (
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"time"
)

const (
	maxDelay      = time.Minute
	maxRetryAfter = 10 * time.Minute
)

// permanentError is a failure that is not retried.
type permanentError struct{ cause error }

func (e permanentError) Error() string { return e.cause.Error() }

// statusError is an unsuccessful HTTP response.
type statusError struct {
	status     int
	detail     string
	retryAfter time.Duration
}

func (e *statusError) Error() string {
	return fmt.Sprintf("HTTP status %d %s%s", e.status, http.StatusText(e.status), e.detail)
}

// parseRetryAfter reads a Retry-After header, which is a number of seconds or a date.
func parseRetryAfter(value string) time.Duration {
	if seconds, err := strconv.ParseInt(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	return 0
}

func isTransient(err error) bool {
	if response, isResponse := errors.AsType[*statusError](err); isResponse {
		return response.status == http.StatusTooManyRequests || response.status == http.StatusRequestTimeout ||
			response.status >= 500 && response.status != http.StatusNotImplemented
	}
	if lookup, isLookup := errors.AsType[*net.DNSError](err); isLookup {
		return !lookup.IsNotFound
	}
	return !errors.As(err, new(permanentError)) && !errors.As(err, new(*tls.CertificateVerificationError))
}

// retry calls attempt until it succeeds or fails permanently, with exponential
// back-off. The delays are randomized, so that parallel tasks do not retry in step.
func (c *Client) retry(attempt func() error) error {
	delay := c.firstDelay
	for retryCount := 0; ; retryCount++ {
		err := attempt()
		switch {
		case err == nil:
			return nil
		case !isTransient(err):
			return redactError(err)
		case retryCount >= c.retries:
			return fmt.Errorf("%w (after %d attempts)", redactError(err), retryCount+1)
		}
		wait := delay/2 + rand.N(delay)
		if response, isResponse := errors.AsType[*statusError](err); isResponse {
			wait = max(wait, min(response.retryAfter, maxRetryAfter))
		}
		time.Sleep(wait)
		delay = min(2*delay, maxDelay)
	}
}
