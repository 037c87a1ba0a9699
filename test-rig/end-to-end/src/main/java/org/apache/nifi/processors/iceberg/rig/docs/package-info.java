/** Writes the page of the manual that is generated from the NAR. */
@NullMarked
package org.apache.nifi.processors.iceberg.rig.docs;

import org.jspecify.annotations.NullMarked;
