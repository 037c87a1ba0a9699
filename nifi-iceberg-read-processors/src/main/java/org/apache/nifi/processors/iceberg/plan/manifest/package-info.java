/** Reads manifest lists and manifests, also those that depart from the specification. */
@NullMarked
package org.apache.nifi.processors.iceberg.plan.manifest;

import org.jspecify.annotations.NullMarked;
