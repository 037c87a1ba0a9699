/** FlowFiles, their attributes, and the cursors stored with them. The only package that touches a ProcessSession. */
@NullMarked
package org.apache.nifi.processors.iceberg.flow;

import org.jspecify.annotations.NullMarked;
