/** Google Cloud Storage. */
@NullMarked
package org.apache.nifi.processors.iceberg.storage.gcs;

import org.jspecify.annotations.NullMarked;
