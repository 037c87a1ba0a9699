/** The catalog service API that Cloudera's NiFi ships and Apache's lacks. */
@NullMarked
package org.apache.nifi.services.iceberg;

import org.jspecify.annotations.NullMarked;
