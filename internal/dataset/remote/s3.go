package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"
)

// newS3Client configures a client from the environment variables of the AWS tools.
func newS3Client(transport http.RoundTripper) (*minio.Core, error) {
	options := &minio.Options{Creds: credentials.NewChainCredentials(getCredentialProviders()), Secure: true, Transport: transport, MaxRetries: 1}
	host := "s3.amazonaws.com" // where the region of each bucket is looked up
	if endpoint := cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL")); endpoint != "" {
		parsed, err := url.Parse(endpoint)
		if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" || strings.Trim(parsed.Path, "/") != "" {
			return nil, errors.New("AWS_ENDPOINT_URL must be https://HOST or http://HOST, with an optional port")
		}
		host = parsed.Host
		options.Secure = parsed.Scheme == "https"
		options.Region = cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"))
	}
	return minio.NewCore(host, options)
}

// getCredentialProviders returns where to look for keys; without any, requests
// are anonymous. A credential service is used only if the environment asks for
// one, since elsewhere a request to it would only time out.
func getCredentialProviders() []credentials.Provider {
	providers := []credentials.Provider{new(credentials.EnvAWS), new(credentials.FileAWSCredentials)}
	hasRole := cmp.Or(os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE"), os.Getenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"),
		os.Getenv("AWS_CONTAINER_CREDENTIALS_FULL_URI")) != ""
	if hasRole || strings.EqualFold(os.Getenv("AWS_EC2_METADATA_DISABLED"), "false") {
		providers = append(providers, &credentials.IAM{Client: &http.Client{Timeout: 10 * time.Second}})
	}
	return providers
}

// s3Location is a parsed s3:// URL, with the client for it.
type s3Location struct {
	client      *minio.Core
	bucket, key string
}

func (c *Client) parseS3URL(rawURL string) (location s3Location, err error) {
	if Redact(rawURL) != rawURL {
		return location, permanentError{cause: errors.New("an s3:// URL takes no keys; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")}
	}
	location.bucket, location.key, _ = strings.Cut(rawURL[len("s3://"):], "/")
	if err := s3utils.CheckValidBucketName(location.bucket); err != nil {
		return location, permanentError{cause: err}
	}
	location.client, err = c.getS3()
	if err != nil {
		return location, permanentError{cause: err}
	}
	return location, nil
}

// convertS3Error keeps the status and the code of an S3 error. The message is
// dropped, as some servers quote the access key in it.
func convertS3Error(err error) error {
	reply, isReply := errors.AsType[minio.ErrorResponse](err)
	if !isReply {
		return err
	}
	converted := &statusError{status: reply.StatusCode, detail: fmt.Sprintf(" (%.60s)", reply.Code)}
	if reply.StatusCode == http.StatusForbidden {
		converted.detail += "; keys come from AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or from AWS_PROFILE"
	}
	return converted
}

func (c *Client) getS3Object(ctx context.Context, rawURL string, offset int64) (*response, error) {
	location, err := c.parseS3URL(rawURL)
	if err != nil {
		return nil, err
	}
	var options minio.GetObjectOptions
	if offset > 0 {
		options.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	body, _, header, err := location.client.GetObject(ctx, location.bucket, location.key, options)
	if err != nil {
		return nil, convertS3Error(err)
	}
	return &response{body: body, header: header, isDelimited: true}, nil
}

// hasS3Object reports whether a URL names an object, and not only a prefix.
func (c *Client) hasS3Object(location s3Location) (exists bool, _ error) {
	err := c.retry(func() error {
		_, err := location.client.StatObject(context.Background(), location.bucket, location.key, minio.StatObjectOptions{})
		exists = err == nil
		if minio.ToErrorResponse(err).StatusCode == http.StatusNotFound {
			return nil
		}
		return convertS3Error(err)
	})
	return exists, err
}

// listS3Objects returns the objects whose keys begin with location.key.
func (c *Client) listS3Objects(location s3Location) (objects []minio.ObjectInfo, _ error) {
	const pageSize = 1000
	for page := (minio.ListBucketV2Result{IsTruncated: true}); page.IsTruncated; {
		token := page.NextContinuationToken
		err := c.retry(func() (err error) {
			page, err = location.client.ListObjectsV2(location.bucket, location.key, "", token, "", pageSize)
			return convertS3Error(err)
		})
		if err != nil {
			return nil, err
		}
		objects = append(objects, page.Contents...)
	}
	return objects, nil
}
