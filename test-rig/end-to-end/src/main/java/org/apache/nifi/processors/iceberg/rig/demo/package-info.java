/** What test-rig/rig demo runs. */
@NullMarked
package org.apache.nifi.processors.iceberg.rig.demo;

import org.jspecify.annotations.NullMarked;
