/** Calls to servers: connections, retries, and what their failures mean. */
@NullMarked
package org.apache.nifi.processors.iceberg.remote;

import org.jspecify.annotations.NullMarked;
