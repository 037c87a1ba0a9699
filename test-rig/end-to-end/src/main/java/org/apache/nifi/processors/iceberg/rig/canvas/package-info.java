/** Builds, runs and inspects flows over NiFi's REST API, as a user does on the canvas. */
@NullMarked
package org.apache.nifi.processors.iceberg.rig.canvas;

import org.jspecify.annotations.NullMarked;
