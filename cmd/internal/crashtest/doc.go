// Package crashtest has only tests, which kill and interrupt real troupe processes.
package crashtest
