/** What every call to a catalog or to storage needs: connections, credentials that renew, retries, and no secret in an error. */
@NullMarked
package org.apache.nifi.processors.iceberg.catalog.remote;

import org.jspecify.annotations.NullMarked;
